-- The entries of contests after a place in the review queue, in its order. With no limit, all the rest.
-- The stored facts say which contests a page reaches, and the rules are run on those.
-- With p_is_whole, a contest has only its first entry, which mostly needs no rules.
create or replace function ledger_data.open_contests(
    r ledger_data.reading, p_subjects text[], p_spellings text[], p_source text,
    p_after_belief float8, p_after_fact text, p_after_place bigint, p_limit integer, p_is_whole boolean default false
) returns setof ledger_data.review_entry
language plpgsql stable set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
declare
    v_stale bigint[] := ledger_data.stale_claims_at(r.valid_at);
    -- The facts whose place is not stored: those that are behind, and those in which a denial wins.
    v_unranked bigint[] := ledger_data.fellow_claims(r, array(
        select claim_no from (
            select record_no as claim_no, subject_id, predicate from ledger_data.claims
            where tenant_id = r.tenant_id and record_no = any(v_stale)
            union all
            select claim_no, subject_id, predicate from ledger_data.stored_conflicts
            where tenant_id = r.tenant_id and rival_status = 'denied' and scopes <@ r.scopes
            offset 0
        ) c
        where (p_subjects is null or subject_id = any(p_subjects)) and (p_spellings is null or predicate = any(p_spellings))
    ));
    v_left_out int8multirange := ledger_data.number_set(v_stale || v_unranked);
    v_others ledger_data.review_entry[] := array(
        select row(e.*)::ledger_data.review_entry from ledger_data.contest_entries(r, v_unranked, p_source) e
    );
    v_ranked bigint[];
    v_claim_nos bigint[];
    v_entries ledger_data.review_entry[];
begin
    -- The contest in which the last page ended may have no entry left.
    select array_agg((claim_no, 'contest', 1, fact_id, belief, 'current', null)::ledger_data.review_entry), array_agg(claim_no)
    into v_entries, v_ranked
    from (
        select *, sum(case when fact_id = p_after_fact then greatest(sides - p_after_place, 0) else sides end) over (
            order by belief, fact_id rows between unbounded preceding and 1 preceding
        ) as entries_before
        from ledger_data.ranked_contests(
            r, p_subjects, p_spellings, p_source, v_left_out, p_after_belief, p_after_fact, p_limit::bigint + 1
        )
    ) ranked
    where p_is_whole or (entries_before >= p_limit) is not true;
    if not p_is_whole then
        v_claim_nos := ledger_data.fellow_claims(r, v_ranked);
        select array(select row(e.*)::ledger_data.review_entry from ledger_data.contest_entries(r, v_claim_nos, p_source) e)
        into v_entries;
    end if;
    return query
    select * from unnest(v_entries || v_others) e
    where (e.belief, e.fact_id, e.place) > (p_after_belief, p_after_fact, p_after_place) and (e.place = 1 or not p_is_whole)
    order by e.belief, e.fact_id, e.place
    limit p_limit;
end
$$;
