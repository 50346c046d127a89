-- Do all these messages still stand? Their erasure then waits for this transaction, and so finds what it stored.
create or replace function ledger_data.hold_turns(p_document_ids text[]) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    perform from ledger_data.documents where tenant_id = v_tenant and document_id = any(p_document_ids)
    order by document_id for key share;
    return cardinality(p_document_ids) = (
        select count(*) from ledger_data.documents d
        where d.tenant_id = v_tenant and d.document_id = any(p_document_ids)
            and not exists (select from ledger_data.origin_withdrawal(v_tenant, d.document_id) offset 0)
    );
end
$$;
call ledger_data.expose('ledger_data.hold_turns', '{ledger_worker}');
