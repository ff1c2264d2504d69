"""From audio to stored lines: mixing, the jam loop, workers, the store and exports."""
