-- What adding each document would do now. `created` means a new publication. `held` is a return to an earlier text
-- with no new date, which a loader applies only if no later row of its file follows. `p_barred` is from
-- `blind_refusals`.
create or replace function ledger_data.document_outcomes(
    e ledger_data.entry, p_documents ledger_data.incoming_document[], p_hold_reverts boolean, p_barred jsonb
) returns setof ledger_data.outcome
language sql stable as $$
    select g.line, g.document_id,
        case
            when refusal.reason is not null then 'refused'
            when shown.is_present then 'present'
            when p_hold_reverts and v.record_no is not null and (g.published_at is null or exists (
                select from ledger_data.publications
                where tenant_id = e.tenant_id and revision_no = v.record_no and published_at = g.published_at
            )) then 'held'
            else 'created'
        end,
        refusal.field, refusal.reason
    from unnest(p_documents) g
    left join lateral (
        select * from ledger_data.documents where tenant_id = e.tenant_id and document_id = g.document_id offset 0
    ) d on true
    left join lateral (
        select record_no from ledger_data.revisions
        where tenant_id = e.tenant_id and document_id = g.document_id and revision = g.revision offset 0
    ) v on true
    cross join lateral (
        select v.record_no is not null and case
            -- A part of a table is published with the others, even if its own rows are as they were.
            when g.claim_ids is not null then coalesce((
                select revision_no = v.record_no and claim_ids = g.claim_ids from ledger_data.publications
                where tenant_id = e.tenant_id and document_id = g.document_id
                    and published_at = coalesce(g.published_at, e.recorded_at)
                order by record_no desc limit 1
            ), false)
            when g.published_at is not null then v.record_no is not distinct from (
                select revision_no from ledger_data.publications
                where tenant_id = e.tenant_id and document_id = g.document_id and published_at = g.published_at
                order by record_no desc limit 1
            )
            -- The current text, or the one shown until a publication that is dated ahead.
            else v.record_no in (
                select p.revision_no from unnest(array['infinity', e.recorded_at]) until, lateral (
                    select revision_no from ledger_data.publications
                    where tenant_id = e.tenant_id and document_id = g.document_id and published_at <= until
                    order by published_at desc, record_no desc limit 1
                ) p
            )
        end as is_present
        offset 0
    ) shown
    left join lateral (
        select * from (values
            ('policy_scope', case when not ledger_data.holds(g.policy_scope) then 'you do not hold all these scopes' end),
            ('document_id', case when not ledger_data.holds(d.scopes)
                then 'this id is in use outside your scopes; choose another' end),
            ('document_id', (select reason from ledger_data.withdrawal_refusal(e.tenant_id, 'document', g.document_id))),
            ('document_id', p_barred ->> g.document_id),
            ('source_id', (
                select reason from ledger_data.withdrawal_refusal(e.tenant_id, 'source', g.source_id, g.policy_scope)
            )),
            (case when d.source_id <> g.source_id then 'source_id' else 'policy_scope' end,
                case when (d.source_id, d.scopes) <> (g.source_id, g.policy_scope) then format(
                    'the document is stored with source %s and scopes %s; to change those, a reviewer uses '
                    '`ledger move` or repo.move', quote_literal(d.source_id), d.scopes
                ) end),
            ('document_id', case when d.kind <> g.kind then format('this id already names a stored %s', d.kind) end),
            ('event_id', case when d.kind = 'event' and d.entry_no <> e.entry_no and not shown.is_present
                then 'this event is stored with another payload or time; give this one a new id' end)
        ) checks (field, reason)
        where reason is not null
        limit 1
    ) refusal on true
$$;
