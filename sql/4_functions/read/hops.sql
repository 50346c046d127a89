-- The current facts that lead out of (or into) these canonical entities, each with its far end.
create or replace function ledger_data.hops(r ledger_data.reading, p_entity_ids text[], p_predicates text[], p_direction text)
returns table (from_id text, to_id text, direction text, fact ledger_data.fact)
language plpgsql stable as $$
declare
    v_ids text[] := ledger_data.same_entities(r, p_entity_ids);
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
    -- The claims at both ends are whole facts already, unless a predicate has one value at a time.
    select array_agg(c.record_no), array_agg(c.record_no) filter (where p.is_single) into v_claim_nos, v_contested
    from (
        select * from ledger_data.claims where tenant_id = r.tenant_id and p_direction <> 'in' and subject_id = any(v_ids)
        union all
        select * from ledger_data.claims where tenant_id = r.tenant_id and p_direction <> 'out' and object_id = any(v_ids)
    ) c left join ledger_data.predicate_rules(r, c.predicate) p on true
    where c.object_id is not null and (p_predicates is null or c.predicate = any(v_spellings));
    if v_contested is not null then
        v_claim_nos := v_claim_nos || ledger_data.fellow_claims(r, v_contested);
    end if;
    return query
    select h.from_id, h.to_id, h.direction, f::ledger_data.fact
    from ledger_data.current_facts(r, v_claim_nos) f,
        lateral (values (f.subject_id, f.object_id, 'out'), (f.object_id, f.subject_id, 'in')) h (from_id, to_id, direction)
    where f.object_id is not null and p_direction in (h.direction, 'both') and h.from_id = any(p_entity_ids)
        -- A loop is one hop, not two.
        and not (p_direction = 'both' and h.direction = 'in' and h.from_id = h.to_id);
end
$$;
