-- What these chunks should be embedded as. The title says whom "she" and "the company" mean.
create or replace function ledger_data.passage_texts(p_tenant text, p_chunk_nos bigint[])
returns table (chunk_no bigint, scopes text[], text text, digest text)
language sql stable as $$
    select c.chunk_no, c.scopes, t.text, ledger_data.digest(c.document_id, t.text)
    from ledger_data.chunks c, lateral (
        select concat_ws(
            e'\n', left(ledger_data.title_of(p_tenant, c.revision_no, null), 500), c.context,
            ledger_data.quote(p_tenant, c.revision_no, c.span_start, c.span_end)
        ) as text
        offset 0
    ) t
    where c.tenant_id = p_tenant and c.chunk_no = any(p_chunk_nos)
$$;
