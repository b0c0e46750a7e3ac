"""Every stated limit on a run of the agents."""

ROUNDS = 5
REPAIRS = 3
# How often a model is asked again after a reply that can't be used.
RETRIES = 2
CRITIC_TURNS = 8
REPLY_TOKENS = 20_000
REPLY_SECONDS = 600.0
REQUEST_CHARACTERS = 50_000
IMAGES = 8
IMAGE_BYTES = 50_000_000
IMAGE_PIXELS = 80_000_000
