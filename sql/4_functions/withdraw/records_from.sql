-- The records that go when a document is erased, with the entities that only it mentions, and the workers' merges
-- that rested on it. Call it once the document is withdrawn. With no document, those of the claims and entities alone.
create or replace function ledger_data.records_from(p_tenant text, p_document_id text, p_claim_nos bigint[], p_orphans text[])
returns bigint[]
language plpgsql stable as $$
declare
    v_merge_nos bigint[] := ledger_data.groundless_merges(
        p_tenant, ledger_data.targeted_by_products(p_tenant, 'document', p_document_id)
    );
begin
    return p_claim_nos || array(
        select distinct record_no from (
            select tenant_id, record_no from ledger_data.documents where document_id = p_document_id
            union all select tenant_id, record_no from ledger_data.revisions where document_id = p_document_id
            union all select tenant_id, record_no from ledger_data.publications where document_id = p_document_id
            union all select tenant_id, record_no from ledger_data.document_details where document_id = p_document_id
            union all select tenant_id, record_no from ledger_data.extractions where document_id = p_document_id
            union all select tenant_id, record_no from ledger_data.events where document_id = p_document_id
            union all select tenant_id, record_no from ledger_data.entities where document_id = p_document_id
            union all select tenant_id, record_no from ledger_data.entities where entity_id = any(p_orphans)
            union all select tenant_id, record_no from ledger_data.merges where entity_id = any(p_orphans)
            union all select tenant_id, record_no from ledger_data.merges where other_id = any(p_orphans)
            union all select tenant_id, record_no from ledger_data.identities where entity_id = any(p_orphans)
            union all select tenant_id, record_no from ledger_data.identities where canonical_id = any(p_orphans)
            union all select tenant_id, record_no from ledger_data.merges where record_no = any(v_merge_nos)
            union all
            select i.tenant_id, i.record_no from ledger_data.merges m
            join ledger_data.identities i on (i.tenant_id, i.entity_id, i.entry_no) = (m.tenant_id, m.entity_id, m.entry_no)
            where m.record_no = any(v_merge_nos)
            union all select tenant_id, record_no from ledger_data.decisions where claim_no = any(p_claim_nos)
            union all select tenant_id, record_no from ledger_data.reviews where claim_no = any(p_claim_nos)
            union all select tenant_id, record_no from ledger_data.preferences where claim_no = any(p_claim_nos)
            union all select tenant_id, record_no from ledger_data.support_checks where claim_no = any(p_claim_nos)
            union all select tenant_id, record_no from ledger_data.transitions where claim_no = any(p_claim_nos)
            union all
            select w.tenant_id, w.record_no
            from ledger_data.claims c
            join ledger_data.withdrawals w on w.tenant_id = c.tenant_id and w.kind = 'claim' and w.target = c.claim_id
            where c.record_no = any(p_claim_nos)
        ) derived
        where tenant_id = p_tenant
    );
end
$$;
