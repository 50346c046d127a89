-- Those of these claims that could be reviewed, and have not been.
create or replace function ledger_data.open_to_review(p_claim_ids text[]) returns setof text
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    return query
    select c.claim_id from ledger_data.claims c left join ledger_data.latest_decision(v_tenant, c.record_no, null) d on true
    where c.tenant_id = v_tenant and c.claim_id = any(p_claim_ids) and ledger_data.holds(c.scopes)
        and c.grounding is distinct from 'not found' and coalesce(not d.reviewed and d.state <> 'retracted', true);
end
$$;
call ledger_data.expose('ledger_data.open_to_review', '{ledger_reviewer}');
