-- The one writer of decisions. It records the proposals that change something, and returns their claims' numbers.
-- An acceptance is recorded as `outdated` if a later publication dropped the quote. Needs the `decide` lock.
create or replace function ledger_data.record_decisions(
    e ledger_data.entry, r ledger_data.reading, p_decided_by text, p_proposals ledger_data.proposal[],
    p_publication_nos bigint[] default '{}'
) returns bigint[]
language plpgsql as $$
declare
    v_changed bigint[];
    v_sightings jsonb := ledger_data.sightings(
        e.tenant_id, array(select claim_no from unnest(p_proposals) where state = 'accepted'), p_publication_nos
    );
begin
    with written as (
        insert into ledger_data.decisions
        with changed as materialized (
            select c.scopes, c.record_no, c.claim_id, new.state,
                -- Support is no reason for being outdated.
                coalesce(case when new.state <> 'outdated' or p_decided_by <> 'promote' then p.reason end, case
                    when s.is_reworded then 'a later publication changed the sentence around the quote'
                    when new.state = 'outdated' then 'a later publication dropped the quote'
                    else 'a later publication holds the quote'
                end) as reason,
                p.reviewed, s.*
            from unnest(p_proposals) p
            cross join lateral (
                select scopes, record_no, claim_id, document_id, ledger_data.is_table_row(claim_id, extractor_version) as is_row
                from ledger_data.claims
                where tenant_id = e.tenant_id and record_no = p.claim_no offset 0
            ) c
            cross join lateral (
                select (seen ->> 'renewed_at')::timestamptz as renewed_at,
                    (seen ->> 'stated_renewed_at')::timestamptz as stated_renewed_at,
                    (seen ->> 'outdated_at')::timestamptz as outdated_at, seen -> 'runs' as runs,
                    (seen -> 'is_reworded')::boolean as is_reworded
                from (select v_sightings -> p.claim_no::text as seen) looked_up
            ) s
            left join ledger_data.renewed_decision(e.tenant_id, p.claim_no, c.document_id, c.is_row, null) old on true
            cross join lateral (select case when s.outdated_at is null then p.state else 'outdated' end as state) new
            where (new.state, p.reviewed, s.runs, s.is_reworded) is distinct from
                (coalesce(old.state, 'candidate'), coalesce(old.reviewed, false), old.runs, old.is_reworded)
                or new.state in ('rejected', 'candidate') and p.reason is distinct from old.reason
        )
        select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), record_no, claim_id, state, reason,
            p_decided_by, reviewed, r.vocabulary_version, renewed_at, stated_renewed_at, outdated_at, runs, is_reworded
        from changed
        returning claim_no
    )
    select coalesce(array_agg(claim_no), '{}') into v_changed from written;
    return v_changed;
end
$$;
