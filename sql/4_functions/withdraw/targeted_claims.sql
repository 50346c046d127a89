-- The numbers of the claims, within these scopes, that a withdrawal of the target covers.
create or replace function ledger_data.targeted_claims(p_tenant text, p_scopes text[], p_kind text, p_target text)
returns bigint[]
language plpgsql stable as $$
begin
    if p_kind is null or p_kind not in ('claim', 'document', 'source', 'extractor') then
        raise sqlstate 'LG001' using message = 'The kind must be claim, document, source or extractor.';
    end if;
    return array(
        select record_no from (
            select tenant_id, record_no, scopes from ledger_data.claims where p_kind = 'claim' and claim_id = p_target
            union all
            select tenant_id, record_no, scopes from ledger_data.claims
            where p_kind = 'document' and document_id = p_target
            union all
            select tenant_id, record_no, scopes from ledger_data.claims
            where p_kind = 'extractor' and extractor_version = p_target
            union all
            select d.tenant_id, c.record_no, c.scopes
            from ledger_data.documents d
            join ledger_data.claims c on c.tenant_id = d.tenant_id and c.document_id = d.document_id
            where p_kind = 'source' and d.source_id = p_target
        ) c
        where tenant_id = p_tenant and scopes <@ p_scopes
    );
end
$$;
