-- Stores what vector_changes found for p_claim_nos, given an embedding for each sentence. If the mark has moved during
-- the model call, only what is still wanted is stored: so nothing withdrawn meanwhile is, and no later job is undone.
-- Any other change has a job still to come.
create or replace function ledger_data.store_vectors(
    p_model text, p_claim_nos bigint[], p_mark text, p_changed_nos bigint[], p_sentences text[], p_embeddings halfvec[]
) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_mark text;
    v_changed_nos bigint[] := p_changed_nos;
    v_wanted jsonb;
    v_missed bigint[];
    v_change_no bigint;
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    v_mark := ledger_data.vectors_mark(v_tenant, p_model);
    if v_mark is null then
        return;
    elsif v_mark is distinct from p_mark then
        select claim_nos, jsonb_object(claim_nos::text[], sentences) into v_changed_nos, v_wanted
        from ledger_data.vector_changes(p_model, p_claim_nos);
    end if;
    v_change_no := nextval('ledger_data.numbers');
    update ledger_data.embedders set change_no = v_change_no where tenant_id = v_tenant and model = p_model;
    if v_changed_nos = '{}' then
        return;
    end if;
    delete from ledger_data.fact_vectors where tenant_id = v_tenant and model = p_model and claim_no = any(v_changed_nos);
    with stored as (
        insert into ledger_data.fact_vectors
        select v_tenant, p_model, claim_no,
            (select scopes from ledger_data.claims where tenant_id = v_tenant and record_no = claim_no), sentence, embedding
        from (select unnest(p_changed_nos) as claim_no, unnest(p_sentences) as sentence, unnest(p_embeddings) as embedding) given
        where sentence is not null and (v_wanted is null or sentence = v_wanted ->> claim_no::text)
        returning claim_no
    )
    select array(
        select key::bigint from jsonb_each_text(v_wanted) where value is not null except select claim_no from stored order by 1
    ) into v_missed;
    perform ledger_data.enqueue_embedding(v_tenant, p_model, v_missed);
    perform ledger_data.file_signs(v_tenant, p_model, 'claim', v_changed_nos);
end
$$;
call ledger_data.expose('ledger_data.store_vectors', '{ledger_worker}');
