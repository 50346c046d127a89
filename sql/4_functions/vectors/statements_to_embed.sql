create or replace function ledger_data.statements_to_embed(p_model text, p_claim_nos bigint[]) returns table (claim_no bigint, text text)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select s.claim_no, s.text from ledger_data.event_statements(v_tenant, p_claim_nos) s
    where not exists (
        select from ledger_data.event_vectors v where v.tenant_id = v_tenant and v.model = p_model and v.claim_no = s.claim_no offset 0
    );
end
$$;
call ledger_data.expose('ledger_data.statements_to_embed', '{ledger_worker}');
