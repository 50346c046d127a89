-- The rule that a new claim takes over from the earlier ones of its predicate. No row if the predicate is new, and nulls
-- if it is in use with no coined rule. Only claims that every reader of the new one may see have a say.
create or replace function ledger_data.precedent(p_tenant text, p_scopes text[], p_predicate text)
returns table (coined_cardinality text, coined_by text)
language sql stable as $$
    select u.coined_cardinality, u.coined_by
    from (select distinct scopes from ledger_data.scope_sets where tenant_id = p_tenant and scopes <@ p_scopes) s,
        ledger_data.latest_uses(p_tenant, s.scopes, p_predicate, 1) u
    order by cardinality(s.scopes) desc, s.scopes
    limit 1
$$;
