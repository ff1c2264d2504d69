"""Sound with known answers: composed pieces, talk, room noise, and Discord's channel."""
