-- Runs the rules on these claims, which must be whole facts. The functions that end in `_rows` take it from there.
-- With p_to_store, the rows that they make leave decay to the reader.
create or replace function ledger_data.judged_sides(r ledger_data.reading, p_claim_nos bigint[], p_to_store boolean)
returns ledger_data.whole_side[]
language plpgsql stable as $$
declare
    v_sides ledger_data.whole_side[];
begin
    with judged as materialized (
        select v.*, (v.claims[1]).known.claim_no,
            case when p_to_store and (v.claims[1]).known.half_life_days is not null then (
                select array_agg((k.strength, k.half_life_days, t.*, 0, k.witness)::ledger_data.fading_claim)
                from unnest(v.claims) c, lateral (select (c.known).*) k, ledger_data.vouched(c.known) t
                where c.status = 'live'
            ) end as fading
        from ledger_data.judged_values(r, p_claim_nos) v
    ), names as materialized (
        select jsonb_object_agg(id, n.name) as by_id
        from (select subject_id from judged union select (fact).object_id from judged where (fact).object_id is not null) e (id),
            ledger_data.name_of(r, e.id) n
    ), opposing as materialized (
        select jsonb_object_agg(opposed, claims) as by_side from (
            select (j.fact).fact_id || j.opponent::text as opposed,
                jsonb_agg(to_jsonb(c) || jsonb_build_object('side', place) order by place) as claims
            from (
                select *, row_number() over (partition by (fact).fact_id order by rank) as place from judged
                where status in ('conflict', 'overruled') and fading is not null
            ) j, unnest(j.fading) c
            group by 1
        ) grouped
    )
    select array_agg((
        j.claim_no, j.value_key, j.is_denial, j.status,
        (
            f.tenant_id, f.fact_id, f.subject_id, f.predicate, f.object_id, f.value, f.valid_from, f.valid_to, f.score,
            f.support, f.claim_ids, f.qualifiers, f.last_seen, f.expires_at, f.belief, f.is_contested, f.unit, null, null,
            (select by_id from names) ->> f.subject_id, (select by_id from names) ->> f.object_id
        )::ledger_data.fact,
        j.rank, j.opponent,
        case when j.status = 'current' and f.is_contested and j.fading is not null then j.fading || array(
            select jsonb_populate_recordset(null::ledger_data.fading_claim, (select by_side from opposing) -> (f.fact_id || j.rank::text))
        ) else j.fading end,
        j.claims
    )::ledger_data.whole_side)
    into v_sides
    from judged j, lateral (select (j.fact).*) f;
    return v_sides;
end
$$;
