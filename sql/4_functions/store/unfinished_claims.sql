-- Those claims of one stored fact that must be judged again when p_changed_nos have changed. They can be judged alone.
--
-- The fact's history is cut at a time. The claims that start before the cut are left out, provided that they
--   1. were finished before the fact was last judged, and before any changed or undated claim starts;
--   2. state no end, and no bare year or month, that reaches past the cut; and
--   3. are not a source's later word on a claim after the cut, in the three cases where that counts from an earlier start.
-- By the first, nothing has changed them. By the others, they stop nothing after the cut.
create or replace function ledger_data.unfinished_claims(
    r ledger_data.reading, p_claim_nos bigint[], p_changed_nos bigint[], p_judged_at timestamptz,
    out claim_nos bigint[],
    out since timestamptz,  -- what the others were finished before
    out views text[]  -- those that the fact is stored in
)
language plpgsql stable as $$
declare
    v_unbroken tstzmultirange;
    v_cut timestamptz;
    v_has_later_word boolean;
begin
    select least(p_judged_at, min(case
            when c.valid_from is not null then case when c.record_no = any(p_changed_nos) then c.valid_from end
            when c.record_no = any(p_changed_nos) or exists (
                select from ledger_data.latest_decision(r.tenant_id, c.record_no, null) where state in ('accepted', 'outdated')
            ) then least(c.valid_to, (select at from ledger_data.earliest_said(r.tenant_id, c.document_id, c.observed_at)))
        end)),
        range_agg(tstzrange(c.valid_from, c.reach, '()')) filter (where c.valid_from < c.reach)
    into since, v_unbroken
    from (
        select *, greatest(valid_to, case when valid_from_precision in ('year', 'month') then
            (valid_from at time zone 'UTC' + ('1 ' || valid_from_precision)::interval) at time zone 'UTC'
        end) as reach
        from ledger_data.claims where tenant_id = r.tenant_id and record_no = any(p_claim_nos)
    ) c;

    -- Each view keeps a dated claim after the cut, and so a row in stored_spans.
    select least(since, min(cut)), array_agg(distinct scopes::text) into v_cut, views from (
        select scopes, least(max(valid_from), min(valid_from) filter (where finished_at >= since)) as cut
        from ledger_data.stored_versions where tenant_id = r.tenant_id and claim_no = any(p_claim_nos)
        group by scopes, fact_id
    ) each_view;
    v_cut := coalesce((select lower(span) from unnest(v_unbroken) span where span @> v_cut), v_cut);

    with claims as materialized (
        select record_no, source_id, document_id, observed_at, valid_from, valid_to, stance,
            valid_from < v_cut is true as is_earlier
        from ledger_data.claims where tenant_id = r.tenant_id and record_no = any(p_claim_nos)
    ), last_words as materialized (
        select jsonb_object_agg(source_id, to_jsonb(w)) as by_source from (
            select source_id, max(observed_at) as any_claim, max(observed_at) filter (where valid_to is null) as open_claim,
                max(observed_at) filter (where valid_to is null and stance = 'denied') as open_denial
            from claims where is_earlier group by source_id
        ) w
    )
    -- Any claim stops an undated one, an open claim takes back a stated end, and an open denial calls a start off.
    select array_agg(record_no order by record_no), bool_or(
        last_word is not null and last_word > (select at from ledger_data.earliest_said(r.tenant_id, document_id, observed_at))
    ) into claim_nos, v_has_later_word
    from claims, lateral (
        select ((select by_source from last_words) -> source_id ->> case
            when valid_from is null then 'any_claim' when valid_to is not null then 'open_claim' else 'open_denial'
        end)::timestamptz as last_word
    ) w
    where not is_earlier;

    -- The earlier claims have rows only in the views that the fact had, so the later ones must need just those.
    if v_has_later_word
        or exists (select from ledger_data.unstored_views where tenant_id = r.tenant_id and claim_no = any(claim_nos))
        or views is distinct from (
            select array_agg(distinct scopes::text) from unnest(ledger_data.claim_views(r, claim_nos))
            having bool_and(kind <> 'unstored')
        ) then
        claim_nos := p_claim_nos;
    end if;
end
$$;
