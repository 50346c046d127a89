create or replace function ledger_data.proposal_to_judge(p_proposal_no bigint) returns setof ledger_data.merge_proposals
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query select * from ledger_data.merge_proposals where tenant_id = v_tenant and proposal_no = p_proposal_no;
end
$$;
call ledger_data.expose('ledger_data.proposal_to_judge', '{ledger_worker}');
