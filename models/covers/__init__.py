"""Square covers: designed from a jam's sound, or painted by a diffusion model."""
