-- The readings in which a reviewer's decision on two ids is to be recorded: one for p_published if that is given,
-- and else one for each of pair_scopes.
create or replace function ledger_data.decision_readings(p_entity_id text, p_other_id text, p_published text[])
returns ledger_data.reading[]
language plpgsql stable as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_sets jsonb;
begin
    if not ledger_data.holds(p_published) then
        raise insufficient_privilege using message = 'policy_scope: you can publish a merge only to scopes that you hold.';
    end if;
    v_sets := case when p_published <> '{}' then jsonb_build_array(ledger_data.scope_set(p_published))
        else ledger_data.pair_scopes(r, p_entity_id, p_other_id) end;
    return array(
        select jsonb_populate_record(r, jsonb_build_object('scopes', scopes)) from jsonb_array_elements(v_sets) scopes
    );
end
$$;
