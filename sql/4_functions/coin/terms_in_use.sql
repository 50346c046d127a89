-- The predicates to show the model that reads a chunk, each with the types at its ends. All come from records that every
-- reader of the chunk may see. The choice is kept until the chunk is read, so that a second attempt sends the same
-- request, and finds the reply that was paid for.
create or replace function ledger_data.terms_in_use(p_chunk_no bigint)
returns table (predicate text, is_single boolean, subject_type text, object_type text, document_ids text[])
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_text text;
    v_claim_nos bigint[];
    c ledger_data.chunks;
    r ledger_data.reading;
begin
    select * into c from ledger_data.chunks where tenant_id = v_tenant and chunk_no = p_chunk_no;
    if not found then
        return;
    end if;
    r := ledger_data.reading_for(v_tenant, c.scopes);
    select shown_nos into v_claim_nos from ledger_data.unread_chunks
    where tenant_id = v_tenant and chunk_no = p_chunk_no and shown_nos is not null limit 1;
    if not found then
        v_text := ledger_data.quote(v_tenant, c.revision_no, c.span_start, c.span_end);
        v_claim_nos := ledger_data.telling_uses(r, v_text);
        update ledger_data.unread_chunks set shown_nos = v_claim_nos where tenant_id = v_tenant and chunk_no = p_chunk_no;
    end if;
    return query
    select k.predicate, ledger_data.is_single(null, k.coined_cardinality), s.type,
        case when k.object_id is not null then o.type else replace(jsonb_typeof(k.value), 'string', 'text') end,
        array_remove(array[k.document_id, s.document_id, o.document_id], null)
    from ledger_data.claims k
    left join ledger_data.first_typed(r, k.subject_id) s on true
    left join ledger_data.first_typed(r, k.object_id) o on true
    where k.tenant_id = v_tenant and k.record_no = any(v_claim_nos) and k.scopes <@ r.scopes
    order by k.predicate collate "C";
end
$$;
call ledger_data.expose('ledger_data.terms_in_use', '{ledger_worker}');
