create or replace function ledger_data.facts_in_store(r ledger_data.reading) returns setof ledger_data.fact
language sql stable as $$
    select (n.fact).* from ledger_data.numbered_facts(r) n
$$;
