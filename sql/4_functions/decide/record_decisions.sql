-- The one writer of decisions. It records the proposals that change something, and returns their claims' numbers.
-- An acceptance is recorded as `outdated` if a later publication dropped the quote. Needs the `decide` lock.
create or replace function ledger_data.record_decisions(
    e ledger_data.entry, r ledger_data.reading, p_decided_by text, p_proposals ledger_data.proposal[]
) returns bigint[]
language plpgsql as $$
declare
    v_changed bigint[];
    v_republished jsonb := (
        select jsonb_object_agg(document_id, true)
        from (
            select distinct document_id from ledger_data.claims
            where tenant_id = e.tenant_id and record_no = any(array(select claim_no from unnest(p_proposals)))
        ) d
        where exists (select from ledger_data.publications where tenant_id = e.tenant_id and document_id = d.document_id offset 1)
    );
begin
    with written as (
        insert into ledger_data.decisions
        with changed as materialized (
            select c.scopes, c.record_no, c.claim_id, new.state,
                coalesce(p.reason, case new.state
                    when 'outdated' then 'a later publication dropped the quote'
                    else 'a later publication holds the quote'
                end) as reason,
                p.reviewed, s.renewed_at, s.stated_renewed_at, s.outdated_at
            from unnest(p_proposals) p
            cross join lateral (
                select t.scopes, t.record_no, t.claim_id,
                    case when p.state = 'accepted' and v_republished ? t.document_id then row(t.*)::ledger_data.claims end as claim
                from ledger_data.claims t where t.tenant_id = e.tenant_id and t.record_no = p.claim_no offset 0
            ) c
            left join lateral (select * from ledger_data.sighting(c.claim) where (c.claim).record_no > 0 offset 0) s on true
            left join ledger_data.latest_decision(e.tenant_id, p.claim_no, null) old on true
            cross join lateral (select case when s.outdated_at is null then p.state else 'outdated' end as state) new
            where (new.state, p.reviewed, s.renewed_at, s.stated_renewed_at, s.outdated_at) is distinct from
                (coalesce(old.state, 'candidate'), coalesce(old.reviewed, false), old.renewed_at, old.stated_renewed_at,
                    old.outdated_at)
                or new.state in ('rejected', 'candidate') and p.reason is distinct from old.reason
        )
        select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), record_no, claim_id, state, reason,
            p_decided_by, reviewed, r.vocabulary_version, renewed_at, stated_renewed_at, outdated_at
        from changed
        returning claim_no
    )
    select coalesce(array_agg(claim_no), '{}') into v_changed from written;
    return v_changed;
end
$$;
