-- The caller's facts that have one of these canonical entities at the given end, and perhaps others.
create or replace function ledger_data.facts_around(r ledger_data.reading, p_entity_ids text[], p_predicates text[], p_direction text)
returns setof ledger_data.fact
language plpgsql stable as $$
declare
    v_ids text[];
    v_spellings text[];
    v_claim_nos bigint[];
    v_contested bigint[];
begin
    if p_predicates is not null then
        v_spellings := array(
            select unnest(coalesce(p.spellings, array[given]))
            from unnest(p_predicates) given left join ledger_data.predicate_rules(r, given) p on true
        );
    end if;
    if ledger_data.is_served(r) then
        return query
        select * from (
            select * from ledger_data.facts_in_store(r) where p_direction <> 'in' and subject_id = any(p_entity_ids)
            union all
            select * from ledger_data.facts_in_store(r)
            where p_direction <> 'out' and object_id = any(p_entity_ids) and (p_direction = 'in' or subject_id <> all(p_entity_ids))
        ) f
        where p_predicates is null or predicate = any(v_spellings);
        return;
    end if;
    v_ids := ledger_data.same_entities(r, p_entity_ids);
    -- The claims at both ends are whole facts already, unless a predicate has one value at a time.
    select array_agg(c.record_no), array_agg(c.record_no) filter (where ledger_data.is_single(p.is_single, c.coined_cardinality))
    into v_claim_nos, v_contested
    from (
        select * from ledger_data.claims where tenant_id = r.tenant_id and p_direction <> 'in' and subject_id = any(v_ids)
        union all
        select * from ledger_data.claims where tenant_id = r.tenant_id and p_direction <> 'out' and object_id = any(v_ids)
    ) c left join ledger_data.predicate_rules(r, c.predicate) p on true
    where c.object_id is not null and (p_predicates is null or c.predicate = any(v_spellings));
    if v_contested is not null then
        v_claim_nos := v_claim_nos || ledger_data.fellow_claims(r, v_contested);
    end if;
    return query select * from ledger_data.current_facts(r, v_claim_nos);
end
$$;
