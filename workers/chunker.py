"""Cuts revisions into chunks, and passes on those of a flow."""

from typing import Self

from pydantic import model_validator

from ledger.errors import InvalidInput
from ledger.flows import Context, Processor, StoredChunk, StoredRevision
from ledger.ingesting import cutting
from ledger.jobs.workers import FACT_WORKERS, Job
from ledger.records.fields import Record
from ledger.text.chunking import Chunking


class ChunkerSettings(Record):
    chunk_size: int | None = None
    chunk_overlap: int | None = None

    @property
    def chunking(self) -> Chunking:
        return Chunking.of({"size": self.chunk_size, "overlap": self.chunk_overlap})

    @model_validator(mode="after")
    def _can_cut(self) -> Self:
        try:
            _ = self.chunking
        except InvalidInput as error:
            raise InvalidInput(error.reason, f"chunk_{error.field}") from None
        return self


class Chunker(Processor):
    Settings = ChunkerSettings
    takes = StoredRevision
    gives = StoredChunk
    batch_size = 500
    spare = 0
    waits_for = FACT_WORKERS

    def run(self, job: Job) -> None:
        if job.turn.is_in_flow:
            super().run(job)
        else:
            cutting.run(job)

    def handle(self, job: Job, context: Context) -> None:
        cutting.cut(job, context.settings.chunking, context.route)
