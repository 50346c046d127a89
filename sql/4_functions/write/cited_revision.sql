-- The revision that a writer means by a document and a prefix of its name, or the reason why there is none.
-- With no prefix it is the only revision or, where p_take_current, the current one.
create or replace function ledger_data.cited_revision(p_tenant text, p_document_id text, p_prefix text, p_take_current boolean)
returns table (
    revision_no bigint, revision text, length integer, source_id text, scopes text[], kind text,
    published_at timestamptz, is_stated boolean, field text, reason text
)
language sql stable as $$
    select v.record_no, v.revision, v.length, d.source_id, d.scopes, d.kind, first.published_at, first.is_stated,
        case when d.source_id is null or withdrawn.reason is not null then 'source_document_id'
            else 'source_revision' end,
        case
            when withdrawn.reason is not null then withdrawn.reason
            when d.source_id is null then format(
                'there is no document %s within your scopes; add it before its claims', quote_literal(p_document_id)
            )
            when v.record_no is null then format('the document has no revision that starts with %s', p_prefix)
            when v.matches > 1 and p_prefix is null
                then 'the document has several revisions; name one, or give a quote instead of a span'
            when v.matches > 1 then format('several revisions start with %s; give more of it', p_prefix)
        end
    from (select) one
    left join lateral (
        select * from ledger_data.documents
        where tenant_id = p_tenant and document_id = p_document_id and ledger_data.holds(scopes) offset 0
    ) d on true
    left join lateral (
        select w.reason from ledger_data.withdrawal_refusal(p_tenant, 'document', p_document_id) w
        where exists (select from ledger_data.withdrawal(p_tenant, 'document', p_document_id) where ledger_data.holds(scopes))
        union all
        select w.reason from ledger_data.withdrawal_refusal(p_tenant, 'source', d.source_id, d.scopes) w
        limit 1
    ) withdrawn on true
    left join lateral (
        select record_no, revision, length, count(*) over () as matches from ledger_data.revisions
        where tenant_id = p_tenant and document_id = d.document_id and case
            when p_prefix is not null then starts_with(revision, p_prefix)
            when p_take_current then record_no = (
                select revision_no from ledger_data.publications
                where tenant_id = p_tenant and document_id = d.document_id
                order by published_at desc, record_no desc limit 1
            )
            else true
        end
        limit 1
    ) v on true
    left join lateral (
        select published_at, is_stated from ledger_data.publications
        where tenant_id = p_tenant and revision_no = v.record_no order by published_at, record_no limit 1
    ) first on true
$$;
