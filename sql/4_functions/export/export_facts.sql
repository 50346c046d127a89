create or replace function ledger_data.export_facts(r ledger_data.reading) returns setof ledger_data.fact
language sql stable as $$
    select * from ledger_data.facts_about(r, null, null) order by fact_id
$$;
