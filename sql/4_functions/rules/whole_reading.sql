-- The point of view of a worker, which sees every scope. What it decides about a claim shows to all who may see that
-- claim, and so must owe nothing to a merge that is hidden from them.
create or replace function ledger_data.whole_reading(p_tenant text) returns ledger_data.reading
language plpgsql stable as $$
declare
    r ledger_data.reading := ledger_data.reading_for(p_tenant, ledger_data.all_scopes(p_tenant));
begin
    r.is_per_claim := true;
    return r;
end
$$;
