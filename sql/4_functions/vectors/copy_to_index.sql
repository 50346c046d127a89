-- Needs the `embed` lock.
create or replace function ledger_data.copy_to_index(p_tenant text, p_model text, p_kind text, p_index_no bigint, p_item_nos bigint[])
returns void
language plpgsql as $$
declare
    v_copies record;
begin
    if p_kind = 'passage' then
        -- The chunker takes no `embed` lock. It must either find these in the index, or have deleted them before they are read.
        perform from ledger_data.chunks where tenant_id = p_tenant and chunk_no = any(p_item_nos) for key share;
    end if;
    select array_agg(item_no) as item_nos, array_agg(embedding) as embeddings into v_copies
    from ledger_data.stored_vectors(p_tenant, p_model, p_kind) where item_no = any(p_item_nos);
    execute format(
        'insert into %s select * from unnest($1, $2) on conflict (item_no) do update set embedding = excluded.embedding',
        ledger_data.vector_index_table(p_index_no)
    ) using v_copies.item_nos, v_copies.embeddings;
end
$$;
