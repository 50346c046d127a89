-- A row's first run, if files older than all that its decision saw have been loaded since. They have the row, or there
-- would be a later decision. p_run is as the decision has it, and null if that saw only one publication.
create or replace function ledger_data.reaching_further_back(
    p_tenant text, p_claim_no bigint, p_document_id text, p_decision_no bigint, p_run jsonb, p_is_oldest boolean,
    p_known_at timestamptz, p_new_nos bigint[]
) returns table (run jsonb, renewed_at timestamptz, stated_renewed_at timestamptz)
language sql stable as $$
    select started.run || jsonb_build_object(
            'renewed_at', seen.at, 'stated_renewed_at', seen.stated_at, 'outdated_at', p_run -> 'outdated_at'
        ), seen.at, seen.stated_at
    from (
        select * from (
            select p.record_no, p.published_at, p.is_stated, p.claim_ids is not null as has_list from ledger_data.publications p
            cross join ledger_data.known_by(p_tenant, p.entry_no, p_known_at)
            where p_is_oldest and p.tenant_id = p_tenant and p.document_id = p_document_id and p.record_no <> all(p_new_nos)
            order by p.published_at, p.record_no limit 1
        ) earliest
        where earliest.record_no > p_decision_no and earliest.has_list
        offset 0
    ) oldest
    cross join ledger_data.first_run(p_tenant, p_claim_no, oldest.published_at, oldest.is_stated, true, true) started
    cross join lateral (
        -- The other publications, up to the one that used to start the run, now renew it.
        select greatest((p_run ->> 'renewed_at')::timestamptz, (p_run ->> 'first_at')::timestamptz, (
            select p.published_at from ledger_data.publications p
            cross join ledger_data.known_by(p_tenant, p.entry_no, p_known_at)
            where p_run is null and p.tenant_id = p_tenant and p.document_id = p_document_id and p.record_no <> all(p_new_nos)
            order by p.published_at desc, p.record_no desc limit 1
        )) as at, greatest((p_run ->> 'stated_renewed_at')::timestamptz, (
            select p.published_at from ledger_data.publications p
            cross join ledger_data.known_by(p_tenant, p.entry_no, p_known_at)
            where p.tenant_id = p_tenant and p.document_id = p_document_id and p.is_stated and p.record_no <> all(p_new_nos)
                and p.record_no <> oldest.record_no and p.published_at <= coalesce((p_run ->> 'first_at')::timestamptz, 'infinity')
            order by p.published_at desc, p.record_no desc limit 1
        )) as stated_at
        offset 0
    ) seen
    offset 0
$$;
