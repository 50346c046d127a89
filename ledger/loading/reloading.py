"""Keeping a refused row from ending a fact when a table is loaded again.

A new text outdates the claims of the rows that it lacks. Nothing says which earlier row a refused one stands for, so a
text that both lacks an earlier row and has a newly refused one is not stored.
"""

from collections.abc import Callable, Container, Iterable, Iterator

from ledger.db.database import Transaction
from ledger.db.session import Session
from ledger.records.inputs import Document
from ledger.records.results import Outcome
from ledger.writing.call import WriteCall

RowTexts = Callable[[Container[int] | None], Iterator[str]]

CURRENT_TEXT = """
    select v.text from ledger.documents d
    join ledger.revisions v on (v.document_id, v.revision) = (d.document_id, d.current_revision)
    where d.document_id = %s
"""
COUNTING_QUOTES = "select quote from ledger.claims where source_document_id = %s and state in ('candidate', 'accepted')"


class WouldEndFacts(Exception):
    def __init__(self, refusals: list[Outcome]) -> None:
        super().__init__()
        self.refusals = refusals


class Guard:
    def __init__(self, session: Session, document: Document, row_texts: RowTexts) -> None:
        self._row_texts = row_texts
        self._earlier_lines: set[str] = set()
        self.rows_gone = 0
        with session.transaction() as transaction:
            for text in transaction.column(CURRENT_TEXT, document.document_id):
                if text != document.text:
                    self._earlier_lines = set(text.splitlines()) - {""}
                    quotes = transaction.column(COUNTING_QUOTES, document.document_id)
                    self.rows_gone = len(set(quotes).difference(row_texts(None)))

    @property
    def is_needed(self) -> bool:
        return self.rows_gone > 0

    def check(self, outcomes: Iterable[Outcome]) -> None:
        """A refused row that the stored text has too stands for no other row."""
        refusals = [each for each in outcomes if each.status == "refused"]
        if refusals and not self._earlier_lines.issuperset(self._row_texts({each.line for each in refusals})):
            raise WouldEndFacts(refusals)

    def write(self, call: WriteCall, run: Callable[[WriteCall], Iterable[Outcome]]) -> list[Outcome]:
        """In one transaction, since the database may refuse a row too, and only once the text is there."""

        def work(transaction: Transaction) -> list[Outcome]:
            session = Session(call.session.database, call.caller, transaction.connection)
            outcomes = list(run(WriteCall(session, call.as_reviewer)))
            self.check(outcomes)
            return outcomes

        return call.session.write(work)
