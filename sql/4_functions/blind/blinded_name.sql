-- What an erasure keeps in place of an id that would confirm a guess at the text: FAMILY#erased-AUDIENCE, and @TIME if
-- the document had one stated time. Erasures that agree in all three share a name, so one reinstatement lifts them.
create or replace function ledger_data.blinded_name(p_tenant text, p_document_id text, p_scopes text[]) returns text
language plpgsql stable as $$
declare
    v_family text := ledger_data.digest_family(p_document_id);
    v_time timestamptz := (
        select min(published_at) from ledger_data.publications where tenant_id = p_tenant and document_id = p_document_id
        having bool_and(is_stated) and min(published_at) = max(published_at)
    );
begin
    -- GraphRAG's dates are those of its input files, which change when they are copied.
    return v_family || '#erased-' || left(ledger_data.digest(variadic p_scopes), 8)
        || coalesce(case when v_family <> 'sha512' then ledger_data.time_in_name(v_time) end, '');
end
$$;
