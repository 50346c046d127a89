-- Like `quote`, but inlined: a function's own query would check the caller's tenant and scopes again for each row.
create or replace function ledger_data.span_text(p_tenant text, p_revision_no bigint, p_start integer, p_end integer)
returns table (quote text)
language sql stable as $$
    select ledger_data.excerpt(body, marks, p_start, p_end) from ledger_data.revisions
    where tenant_id = p_tenant and record_no = p_revision_no
    offset 0
$$;
