create or replace function ledger_data.all_facts(r ledger_data.reading) returns setof ledger_data.fact
language sql stable as $$
    select f.*
    from (select ledger_data.claims_about(r, null, null) as claim_nos offset 0) chosen,
        ledger_data.current_facts(r, chosen.claim_nos) f
$$;
