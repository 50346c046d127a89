"""Has the instance's model read one chunk, or a few messages, and stores what it found as candidates."""

from pydantic import Field

from ledger.flows import Context, ModelSettings, Processor, StoredChunk, StoredClaim
from ledger.flows.processors import model_obstacle
from ledger.ingesting import extracting
from ledger.jobs.workers import Job, ModelWorker, Turn


class ExtractorSettings(ModelSettings):
    gleanings: int = Field(default=1, ge=0, le=5)


class ExtractRelationships(Processor, ModelWorker):
    Settings = ExtractorSettings
    takes = StoredChunk
    gives = StoredClaim
    lane = ModelWorker.lane

    def obstacle(self, turn: Turn) -> str | None:
        return model_obstacle(self.name, self.surroundings, turn)

    def run(self, job: Job) -> None:
        if job.turn.is_in_flow:
            super().run(job)
        else:
            extracting.run(job, self.surroundings.chat)

    def handle(self, job: Job, context: Context) -> None:
        extracting.extract(job, context.chat, context.settings.gleanings, context.route)
