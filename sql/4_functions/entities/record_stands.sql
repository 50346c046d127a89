-- Is an entity record neither withdrawn, nor replaced by its user, nor from text that a later revision dropped?
create or replace function ledger_data.record_stands(e ledger_data.entities) returns boolean
language plpgsql stable as $$
declare
    v_current bigint;
    v_chunk ledger_data.claims;
begin
    if exists (select from ledger_data.origin_withdrawal(e.tenant_id, e.document_id, e.extractor_version)) then
        return false;
    elsif e.extractor_version is null then
        return not ledger_data.is_replaced(e);
    end if;
    select revision_no into v_current from ledger_data.publications
    where tenant_id = e.tenant_id and document_id = e.document_id order by published_at desc, record_no desc limit 1;
    if e.revision_no is null or e.revision_no = v_current then
        return true;
    end if;
    -- An unchanged chunk is not extracted again, so it is looked for as a claim's quote is.
    select tenant_id, record_no, length, e.span_start, e.span_end
    into v_chunk.tenant_id, v_chunk.revision_no, v_chunk.revision_length, v_chunk.span_start, v_chunk.span_end
    from ledger_data.revisions where tenant_id = e.tenant_id and record_no = e.revision_no;
    return ledger_data.find_quote(v_current, v_chunk) is not null;
end
$$;
