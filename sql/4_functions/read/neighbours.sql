create function ledger.neighbours(
    of_entity text, valid_at timestamptz default null, known_at timestamptz default null, min_weight float8 default 0
) returns table (entity_id text, name text, type text, direction text, fact ledger_data.fact)
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(valid_at, known_at, min_weight);
    v_id text := (select id from ledger_data.canonical(r, of_entity));
    v_ids text[] := ledger_data.same_entities(r, array[of_entity]);
begin
    return query
    select other.id, coalesce(e.name, other.id), e.type, case when f.subject_id = v_id then 'out' else 'in' end, f
    from (
        select ledger_data.fellow_claims(r, array(
            select c.record_no from ledger_data.claims c
            where c.tenant_id = r.tenant_id and c.subject_id = any(v_ids) and c.object_id is not null
            union all
            select c.record_no from ledger_data.claims c where c.tenant_id = r.tenant_id and c.object_id = any(v_ids)
        )) as claim_nos
        offset 0
    ) chosen
    cross join ledger_data.current_facts(r, chosen.claim_nos) f
    cross join lateral (select case when f.subject_id = v_id then f.object_id else f.subject_id end as id) other
    left join ledger_data.entity_record(r, r.scopes, other.id) e on true
    where f.object_id is not null and v_id in (f.subject_id, f.object_id);
end
$$;
comment on function ledger.neighbours is 'The entities one fact away, in either direction, each with that fact.';
