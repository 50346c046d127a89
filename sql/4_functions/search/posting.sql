-- One item's entry in a term's list, in 16 bytes. ledger/search/keywords.py reads them.
-- Of the document's number there is only the end, which is enough to count documents.
create or replace function ledger_data.posting(p_item_no bigint, p_document_no bigint, p_frequency integer, p_length integer)
returns bytea
language sql immutable as $$
    select int8send(p_item_no) || int4send((p_document_no & 2147483647)::integer)
        || int2send(least(p_frequency, 32767)::smallint) || int2send(least(p_length, 32767)::smallint)
$$;
