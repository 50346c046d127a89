create function ledger.neighbours(
    of_entity text, valid_at timestamptz default null, known_at timestamptz default null, min_weight float8 default 0
) returns table (entity_id text, name text, type text, direction text, fact ledger_data.fact)
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(valid_at, known_at, min_weight);
begin
    return query
    select other.id, coalesce(e.name, other.id), e.type, case when f.subject_id = of_entity then 'out' else 'in' end, f
    from (
        select ledger_data.fellow_claims(r, array(
            select c.record_no from ledger_data.claims c
            where c.tenant_id = r.tenant_id and c.subject_id = of_entity and c.object_id is not null
            union all
            select c.record_no from ledger_data.claims c where c.tenant_id = r.tenant_id and c.object_id = of_entity
        )) as claim_nos
        offset 0
    ) chosen
    cross join ledger_data.current_facts(r, chosen.claim_nos) f
    cross join lateral (select case when f.subject_id = of_entity then f.object_id else f.subject_id end as id) other
    left join ledger_data.entity_record(r.tenant_id, r.scopes, other.id, r.known_at) e on true
    where f.object_id is not null and of_entity in (f.subject_id, f.object_id);
end
$$;
comment on function ledger.neighbours is 'The entities one fact away, in either direction, each with that fact.';
