-- The stored contested facts from a place in the review queue on, least believed first. It passes over those of the
-- claims p_left_out, those that a reviewer has decided, and those in which p_source has no live claim.
-- The planner expects few rows to be visible, and would sort them all for each page.
create or replace function ledger_data.ranked_contests(
    r ledger_data.reading, p_subjects text[], p_spellings text[], p_source text, p_left_out int8multirange,
    p_from_belief float8, p_from_fact text, p_limit bigint
) returns table (claim_no bigint, belief float8, fact_id text, sides bigint)
language plpgsql stable set enable_sort = off set jit = off as $$
#variable_conflict use_column
begin
    return query
    select f.claim_no, f.belief, f.fact_id, 1 + losing.sides
    from (
        select * from (
            (select claim_no, scopes, predicate, claim_ids, belief, fact_id from ledger_data.stored_facts
                where p_subjects is null and tenant_id = r.tenant_id and is_contested and fading is null
                    and (belief, fact_id) >= (p_from_belief, p_from_fact)
                order by belief, fact_id)
            union all
            (select claim_no, scopes, predicate, claim_ids,
                    case when fading is null then belief else ledger_data.faded(fading, r.valid_at, true) end as belief, fact_id
                from (
                    select * from ledger_data.stored_facts
                    where p_subjects is null and tenant_id = r.tenant_id and is_contested and fading is not null
                    union all
                    select * from ledger_data.stored_facts where tenant_id = r.tenant_id and subject_id = any(p_subjects)
                    offset 0
                ) unordered
                where is_contested
                order by 5, 6
                offset 0)
        ) both_kinds
        order by belief, fact_id
        offset 0
    ) f
    cross join ledger_data.in_view(r, f.claim_no, f.scopes)
    cross join lateral (
        select count(*) as sides, bool_or(p_source = any(rival_source_ids)) as has_source from ledger_data.stored_conflicts c
        where c.tenant_id = r.tenant_id and c.fact_id = f.fact_id and c.scopes = f.scopes
    ) losing
    where (f.belief, f.fact_id) >= (p_from_belief, p_from_fact) and not p_left_out @> f.claim_no
        and (p_spellings is null or f.predicate = any(p_spellings))
        and not exists (
            select from unnest(f.claim_ids) id,
                lateral (select record_no from ledger_data.claims where tenant_id = r.tenant_id and claim_id = id offset 0) c,
                ledger_data.preference(r, c.record_no)
            offset 0
        )
        and (p_source is null or losing.has_source or exists (
            select from unnest(f.claim_ids) id,
                lateral (select source_id from ledger_data.claims where tenant_id = r.tenant_id and claim_id = id offset 0) c
            where c.source_id = p_source
            offset 0
        ))
    order by f.belief, f.fact_id
    limit p_limit;
end
$$;
