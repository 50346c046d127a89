-- The current facts that these claims are about.
create or replace function ledger_data.read_facts(p_claim_nos bigint[], p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8)
returns setof ledger_data.fact
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
begin
    return query select (c.fact).* from ledger_data.facts_of_claims(r, p_claim_nos, ledger_data.is_served(r)) c;
end
$$;
call ledger_data.expose('ledger_data.read_facts', '{ledger_analyst, ledger_service, ledger_worker}');
