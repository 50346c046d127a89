"""What goes into a flow, and what comes out."""


def text(name, words):
    return [{"name": name, "text": words}]


def claims(db, tenant="default"):
    return db.sql("select * from ledger.claims order by source_document_id, span_start", tenant=tenant)
