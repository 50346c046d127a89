create or replace function ledger_data.close_proposal(p_proposal_no bigint, p_for_review boolean) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    if p_for_review then
        update ledger_data.merge_proposals set state = 'review' where tenant_id = v_tenant and proposal_no = p_proposal_no;
    else
        delete from ledger_data.merge_proposals where tenant_id = v_tenant and proposal_no = p_proposal_no;
    end if;
end
$$;
call ledger_data.expose('ledger_data.close_proposal', '{ledger_worker}');
