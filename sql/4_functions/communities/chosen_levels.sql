-- The levels that a model summarises for the audience of this reading.
create or replace function ledger_data.chosen_levels(r ledger_data.reading) returns integer[]
language plpgsql stable as $$
begin
    return array(
        select distinct unnest(levels) from ledger_data.summary_choices
        where tenant_id = r.tenant_id and (scopes = r.scopes or scopes = '{}' and r.scopes = ledger_data.all_scopes(r.tenant_id))
    );
end
$$;
