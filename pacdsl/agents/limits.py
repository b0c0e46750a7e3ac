"""Every stated limit on a run of the agents."""

ROUNDS = 5
REPAIRS = 3
# How often a model is asked again after a reply that can't be used, or a failure that may pass.
RETRIES = 2
CRITIC_TURNS = 8
# The most that any model allows, its thinking included. One that allows less is asked for less.
REPLY_TOKENS = 128_000
REPLY_SECONDS = 3600.0
MOST_REPLY_SECONDS = 1_000_000
EFFORTS = ("low", "medium", "high", "xhigh", "max")
REQUEST_CHARACTERS = 50_000
IMAGES = 8
IMAGE_BYTES = 50_000_000
IMAGE_PIXELS = 80_000_000
# The Messages API takes a request of 32 MB, which holds the instructions too.
MESSAGE_BYTES = 28_000_000
