"""What the project, decay and expire workers share: storing facts, and then writing the graphs from them."""

import threading
from abc import abstractmethod
from weakref import WeakValueDictionary

from ledger.db.database import Transaction
from ledger.errors import LedgerError
from ledger.jobs.workers import Job, Worker

GRAPHS_ARE_BEHIND = "LG005"
# A tenant's jobs take turns here, since waiting for its lock in the database would time out.
_storing: "WeakValueDictionary[str, threading.Lock]" = WeakValueDictionary()


class RefreshingWorker(Worker):
    lane = "project"
    # One job stores its facts while the one before writes its graphs.
    concurrency = 2
    spare = 1
    waits_for = ()

    @abstractmethod
    def refresh(self, transaction: Transaction, job: Job) -> None:
        """Calls the SQL function of that name. It may be repeated, since the job is finished only afterwards."""

    def run(self, job: Job) -> None:
        with _storing.setdefault(job.turn.tenant, threading.Lock()):
            while not self._store_facts(job):
                with job.session.transaction() as transaction:
                    transaction.run("select ledger_data.write_graphs()")
        with job.finishing() as transaction:
            transaction.run("select ledger_data.write_graphs()")

    def _store_facts(self, job: Job) -> bool:
        try:
            with job.session.transaction() as transaction:
                self.refresh(transaction, job)
        except LedgerError as error:
            if getattr(error.__cause__, "sqlstate", None) == GRAPHS_ARE_BEHIND:
                return False
            raise
        return True
