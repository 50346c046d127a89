-- `p_allowed` lists the `vocabulary_effects` that the caller accepts. `p_added` is the vocabulary as it was given, if
-- the definition is the one in force with that added.
create or replace function ledger_data.set_vocabulary(
    p_definition jsonb, p_actor text, p_recorded_at timestamptz, p_allowed text[] default '{}', p_added jsonb default null
) returns ledger_data.outcome
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_version text := p_definition ->> 'version';
    v_stored jsonb;
    v_no bigint;
    v_verdict record;
    r_old ledger_data.reading;
    r_new ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    r_old := ledger_data.whole_reading(v_tenant);
    select definition into v_stored from ledger_data.vocabularies where tenant_id = v_tenant and version = v_version;
    if v_stored = p_definition then
        -- Loading an old folder again must not roll the rules back.
        return (0, v_version, 'present'::text, null::text, case when r_old.vocabulary_version <> v_version
            then format('version %s stays in force; to go back, load these rules as a new version', r_old.vocabulary_version) end);
    elsif 'rejects' <> all(p_allowed)
        and exists (select from ledger_data.vocabularies where tenant_id = v_tenant and added = p_definition) then
        return (0, v_version, 'present'::text, null::text,
            format('it was added before, and version %s stays in force', r_old.vocabulary_version));
    elsif v_stored is not null then
        return (0, v_version, 'refused'::text, 'version'::text, format(
            'version %s is stored with other rules; give these a new version, or add them to the present one '
            'with --vocabulary add', quote_literal(v_version)
        ));
    end if;

    -- The rules read a vocabulary from its rows. So it is stored to be tried, and rolled back if it is refused.
    begin
        v_no := ledger_data.store_vocabulary(ledger_data.open_entry(v_tenant, p_actor, p_recorded_at), p_definition, p_added);
        r_new := ledger_data.whole_reading(v_tenant);
        v_verdict := ledger_data.vocabulary_verdict(r_old, r_new, p_allowed);
        if v_verdict.is_unwanted or v_verdict.reaches_hidden then
            raise sqlstate 'LG001';
        end if;
    exception when sqlstate 'LG001' then
        return (0, v_version, 'refused'::text, null::text, case
            when not v_verdict.is_unwanted then 'it would affect claims outside your scopes. Have someone who holds all '
                'scopes set it, or only add to the rules in force, with --vocabulary add (for set_vocabulary, mode="add")'
            when p_added is not null
                then format('it would %s. Make it agree with the rules in force, or change those first', v_verdict.effects)
            else format(
                'it would %s. Add it to the rules in force with --vocabulary add, or replace them on purpose with '
                '--vocabulary replace (for set_vocabulary, mode="add" or mode="replace")', v_verdict.effects
            )
        end);
    end;
    perform ledger_data.enqueue(v_tenant, 'validate', array[v_no]);
    perform ledger_data.enqueue_names(v_tenant, array[v_no]);
    return (0, v_version, 'created'::text, null::text, nullif(concat_ws('; ',
        case when p_added is not null then format('it was added, and version %s is now in force', v_version)
            else 'it replaces version ' || r_old.vocabulary_version || ', and the workers will hold the stored claims to it' end,
        'that will ' || v_verdict.effects
    ), ''));
end
$$;
call ledger_data.expose('ledger_data.set_vocabulary', '{ledger_service}');
