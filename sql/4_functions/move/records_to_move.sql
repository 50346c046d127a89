-- All that came from these documents, and their own retractions and reinstatements since they were stored.
create or replace function ledger_data.records_to_move(p_tenant text, p_ids text[]) returns bigint[]
language plpgsql stable as $$
declare
    v_scopes text[] := ledger_data.all_scopes(p_tenant);
begin
    return array(
        select unnest(ledger_data.records_from(p_tenant, id, ledger_data.targeted_claims(p_tenant, v_scopes, 'document', id), '{}'))
        from unnest(p_ids) id
    ) || array(
        select w.record_no from ledger_data.documents d, lateral (
            select record_no from ledger_data.withdrawals
            where tenant_id = p_tenant and kind = 'document' and target = d.document_id and entry_no > d.entry_no
                and action in ('retract', 'reinstate')
            offset 0
        ) w
        where d.tenant_id = p_tenant and d.document_id = any(p_ids)
    );
end
$$;
