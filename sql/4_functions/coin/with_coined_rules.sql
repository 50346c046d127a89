-- Gives each claim that is about to be written the coined rule of its predicate. A claim comes with its extractor's word
-- in `coined_cardinality`, which becomes the rule only if the predicate is new. Those in p_restored keep what they have.
--
-- The rule is a part of each claim written under it. So it has that claim's scopes and ledger time, and is sealed,
-- moved and erased with it; and no stored claim ever reads differently because a predicate was coined.
create or replace function ledger_data.with_coined_rules(p_tenant text, p_rows ledger_data.claims[], p_restored bigint[])
returns ledger_data.claims[]
language plpgsql as $$
declare
    v_restored int8multirange := ledger_data.number_set(coalesce(p_restored, '{}'));
    v_use record;
    v_cardinality text;
    v_coined_by text;
    v_keys text[];
    v_found jsonb[];
    v_rules jsonb;
begin
    for v_use in
        select predicate, scopes,
            -- The claims of a note have no grounding, since one whose quote is not found is refused.
            bool_or(coalesce(grounding = 'found', coined_cardinality is not null)) as is_extracted,
            -- In doubt, nothing is ended.
            min(coined_cardinality) filter (where grounding is distinct from 'not found') as word, min(extractor_version) as version
        from unnest(p_rows) where record_no is not null and not v_restored @> record_no
        group by 1, 2
    loop
        -- Most loaded predicates were never coined, and need no search through the sets of scopes.
        select u.* into v_cardinality, v_coined_by from ledger_data.precedent(p_tenant, v_use.scopes, v_use.predicate) u
        where v_use.is_extracted or exists (
            select from ledger_data.claims where tenant_id = p_tenant and predicate = v_use.predicate and coined_by is not null
        );
        if not found and v_use.is_extracted then
            -- Of two workers that coin it at once, the second waits here, and then finds the first one's claims.
            perform ledger_data.take_lock(p_tenant, 'coin');
            select * into v_cardinality, v_coined_by from ledger_data.precedent(p_tenant, v_use.scopes, v_use.predicate);
            if not found and v_use.word is not null then
                v_cardinality := v_use.word;
                v_coined_by := v_use.version;
            end if;
        end if;
        v_keys := array_append(v_keys, (v_use.predicate, v_use.scopes)::text);
        v_found := array_append(v_found, jsonb_build_object('coined_cardinality', v_cardinality, 'coined_by', v_coined_by));
    end loop;
    v_rules := (select jsonb_object_agg(key, rule) from unnest(v_keys, v_found) r (key, rule));
    return array(
        select case when v_restored @> c.record_no then c
            else jsonb_populate_record(c, v_rules -> (c.predicate, c.scopes)::text) end
        from unnest(p_rows) c where c.record_no is not null
    );
end
$$;
