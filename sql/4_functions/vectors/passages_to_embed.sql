create or replace function ledger_data.passages_to_embed(p_model text, p_chunk_nos bigint[]) returns table (digest text, text text)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select distinct t.digest, t.text from (select * from ledger_data.passage_texts(v_tenant, p_chunk_nos) offset 0) t
    where not exists (
        select from (
            select model from ledger_data.passage_vectors v where v.tenant_id = v_tenant and v.digest = t.digest offset 0
        ) stored
        where model = p_model
    );
end
$$;
call ledger_data.expose('ledger_data.passages_to_embed', '{ledger_worker}');
