"""The part of validation that needs a model: does each extracted claim's quote support it?"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ledger.extraction import conversations, entailment, support
from ledger.extraction.support import Statement
from ledger.flows.processors import Context, model_obstacle
from ledger.jobs.routes import EXTRACTOR
from ledger.jobs.workers import Job, ModelWorker, Surroundings, Turn
from ledger.models.chat import Chat

# Stands for the checker of an assistant's claims, and so ends the reason that a reviewer is shown.
ASSISTANTS_WORD = "the rule that an assistant's word needs a reviewer"


class Check(ModelWorker):
    def __init__(self, name: str, surroundings: Surroundings) -> None:
        super().__init__(name, surroundings)
        self._local = entailment.local_checker(surroundings.settings)

    def obstacle(self, turn: Turn) -> str | None:
        return self._local.obstacle() if self._local else model_obstacle(EXTRACTOR, self.surroundings, turn)

    def run(self, job: Job) -> None:
        checker = self._local or support.ModelChecker(self._chat(job.turn))
        with job.session.transaction() as transaction:
            rows = transaction.rows("select * from ledger_data.claims_to_check(%s::bigint[])", job.records)
            messages = conversations.messages_among(transaction, (row["document_id"] for row in rows))
        # An assistant's word would share a source with its user's, and could end it. So only a reviewer accepts it.
        of_assistants = {id for id, each in messages.items() if conversations.is_assistants(each.metadata)}
        held = {row["claim_no"]: False for row in rows if row["document_id"] in of_assistants}
        documents: defaultdict[str, dict[int, Statement]] = defaultdict(dict)
        for row in rows:
            if row["claim_no"] not in held:
                documents[row["document_id"]][row["claim_no"]] = Statement.from_row(row, earlier=())
        verdicts: dict[int, bool] = {}

        def earlier(document_id: str) -> Sequence[conversations.Utterance]:
            return messages[document_id].earlier if document_id in messages else ()

        def ask(document_ids: Sequence[str], turns: int) -> None:
            asked = {
                claim_no: replace(statement, earlier=earlier(id)[-turns:] if turns else ())
                for id in document_ids
                for claim_no, statement in documents[id].items()
            }
            verdicts.update(zip(asked, checker.check(job.session, list(asked.values())), strict=True))

        failures = conversations.piecemeal(list(documents), ask, lambda id: len(earlier(id))) if documents else []
        with job.session.transaction() if failures else job.finishing() as transaction:
            for name, checked in ((checker.name, verdicts), (ASSISTANTS_WORD, held)):
                if checked:
                    transaction.run(
                        "select ledger_data.store_checks(%s::bigint[], %s::boolean[], %s)",
                        *(list(checked), list(checked.values()), name),
                    )
        if failures:
            raise failures[0][1]

    def _chat(self, turn: Turn) -> Chat:
        """A claim's text goes only to the model that has read it already."""
        return Context.of(EXTRACTOR, self.surroundings, turn).chat if turn.is_in_flow else self.surroundings.chat
