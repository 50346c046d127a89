-- Takes an embedding for each digest. A chunk that was erased during the model call is left out.
create or replace function ledger_data.store_passage_vectors(p_model text, p_chunk_nos bigint[], p_digests text[], p_embeddings halfvec[])
returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_missed bigint[];
    v_stored bigint[];
    v_wanted ledger_data.passage_vectors[];
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    if not exists (select from ledger_data.embedders where tenant_id = v_tenant and model = p_model) then
        return;
    end if;
    select array_agg((v_tenant, t.chunk_no, p_model, t.scopes, t.digest, coalesce(p_embeddings[place], (
        select v.embedding from ledger_data.passage_vectors v
        where v.tenant_id = v_tenant and v.digest = t.digest and v.model = p_model limit 1
    )))::ledger_data.passage_vectors) into v_wanted
    from ledger_data.passage_texts(v_tenant, p_chunk_nos) t, array_position(p_digests, t.digest) place;
    with stored as (
        insert into ledger_data.passage_vectors as v select * from unnest(v_wanted) where embedding is not null
        on conflict (tenant_id, chunk_no, model) do update set digest = excluded.digest, embedding = excluded.embedding
        where v.digest <> excluded.digest
        returning chunk_no
    )
    select array_agg(chunk_no) into v_stored from stored;
    perform ledger_data.index_new_vectors(v_tenant, p_model, 'passage', v_stored);
    v_missed := array(select chunk_no from unnest(v_wanted) where embedding is null);
    -- The title changed meanwhile, or the vector that was to be reused is gone.
    perform ledger_data.enqueue(v_tenant, 'embed_passages:' || p_model, v_missed, p_size => 64);
end
$$;
call ledger_data.expose('ledger_data.store_passage_vectors', '{ledger_worker}');
