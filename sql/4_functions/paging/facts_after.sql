-- A page of facts, in order of subject and fact id. Where they are not stored, it judges a few subjects at a time,
-- until the page is full.
create or replace function ledger_data.facts_after(
    p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8, p_subject text, p_predicate text,
    p_after_subject text, p_after_fact text, p_limit integer
) returns setof ledger_data.fact
language plpgsql set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    -- The subject at which the last page ended may have more.
    v_subjects text[] := array[coalesce((select id from ledger_data.canonical(r, p_subject)), p_after_subject)];
    v_last text := p_after_subject;
    v_left integer := p_limit;
    v_count integer;
begin
    if ledger_data.is_served(r) then
        return query select * from ledger_data.stored_facts_after(
            r, v_subjects[1], p_subject is null, p_predicate, p_after_subject, p_after_fact, p_limit
        );
        return;
    end if;
    loop
        return query
        select f.*
        from (
            select array(select distinct unnest(ledger_data.claims_about(r, id, p_predicate)) from unnest(v_subjects) id) as nos
            offset 0
        ) chosen, ledger_data.current_facts(r, chosen.nos) f
        -- An id that is merged away brings its entity's facts, whose place is elsewhere.
        where f.subject_id = any(v_subjects) and (f.subject_id, f.fact_id) > (p_after_subject, p_after_fact)
        order by f.subject_id, f.fact_id
        limit v_left;
        get diagnostics v_count = row_count;
        v_left := v_left - v_count;
        exit when v_left = 0 or p_subject is not null;
        v_subjects := array(
            (select distinct subject_id from ledger_data.claims where tenant_id = r.tenant_id and subject_id > v_last
                order by 1 limit least(v_left + 10, 200))
            union
            -- An entity's id need not be the subject of any claim.
            (select distinct other_id from ledger_data.merges where tenant_id = r.tenant_id and other_id > v_last
                order by 1 limit least(v_left + 10, 200))
            order by 1 limit least(v_left + 10, 200)
        );
        exit when v_subjects = '{}';
        v_last := v_subjects[cardinality(v_subjects)];
    end loop;
end
$$;
