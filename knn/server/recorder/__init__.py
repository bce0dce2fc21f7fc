"""The recording page: prompts each sentence beside its thumbnail, and saves every attempt."""
