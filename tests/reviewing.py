"""The real reviewer's models, without a process, which would take a second to start for each test."""

from functools import cache

from greenroom.config.settings import ModelSettings
from greenroom.worker.review_process import Reviews
from greenroom.worker.reviewer import Reviewer

reviews = cache(Reviews)


class InlineReviewer(Reviewer):
    def __init__(self, ranker=ModelSettings.model_fields["ranker"].default):
        self.reviews = reviews(ranker)

    async def _scores(self, request):
        self.reviews.submit(0, request)
        return self.reviews.step()[0].values
