"""Keeps each audience's AGE graph in line with the stored facts, and records transitions."""

from ledger.jobs.workers import Job, Worker


class Graph(Worker):
    lane = "graph"
    waits_for = ()

    def schedule(self) -> None:
        with self.surroundings.database.transaction() as transaction:
            transaction.run("select ledger_data.schedule_graphs()")

    def run(self, job: Job) -> None:
        stored = job.settings or {}  # An audience that is being filled has none.
        with job.finishing() as transaction:
            transaction.run(
                "select ledger_data.write_graphs(%s::bigint[], %s, %s, %s, %s, %s)",
                *(
                    job.records,
                    job.audience_no,
                    self.surroundings.now(),
                    stored.get("seen_by", "project"),
                    stored.get("shape"),
                    stored.get("lists_changes", False),
                ),
            )
