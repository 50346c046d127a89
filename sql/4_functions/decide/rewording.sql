-- The revision that has a claim's quote in a changed sentence, if that is why the claim is outdated now.
create or replace function ledger_data.rewording(p_tenant text, p_claim_no bigint, p_document_id text)
returns table (revision_no bigint, revision text)
language sql stable as $$
    select t.record_no, t.revision
    from ledger_data.latest_decision(p_tenant, p_claim_no, null) d, lateral (
        select revision_no from ledger_data.publications
        where d.is_reworded and tenant_id = p_tenant and document_id = p_document_id
        order by published_at desc, record_no desc limit 1
    ) p, lateral (select * from ledger_data.revisions where tenant_id = p_tenant and record_no = p.revision_no offset 0) t
$$;
