grant usage on schema ledger, ledger_data to ledger_analyst, ledger_service, ledger_worker;
grant select on all tables in schema ledger to ledger_analyst, ledger_service, ledger_worker;

-- A function that runs with its caller's rights can do nothing that they could not. The others are granted one by one.
do $$
declare
    v_function regprocedure;
begin
    for v_function in
        select oid from pg_proc where pronamespace in ('ledger'::regnamespace, 'ledger_data'::regnamespace) and prosecdef
    loop
        execute format('revoke execute on function %s from public', v_function);
    end loop;
end
$$;

grant execute on function
    ledger.tenant, ledger.scopes, ledger.settled_at, ledger.feed, ledger_data.require_settled, ledger_data.search_facts
to ledger_analyst, ledger_service, ledger_worker;

grant execute on function
    ledger_data.embedding_models, ledger_data.search_passages, ledger_data.linked_passages, ledger_data.read_passages,
    ledger_data.search_names
to ledger_analyst, ledger_service, ledger_worker;

grant execute on function
    ledger_data.texts_to_index, ledger_data.store_terms, ledger_data.passages_to_embed, ledger_data.store_passage_vectors,
    ledger_data.tenants_backfilled, ledger_data.switch_embedder
to ledger_worker;

grant execute on function
    ledger_data.seal, ledger_data.refresh_statistics, ledger_data.leaves, ledger_data.logged_claim,
    ledger_data.check_log, ledger_data.check_unlogged, ledger_data.tenants, ledger_data.job_span
to ledger_service, ledger_worker;

grant execute on function
    ledger_data.set_weights, ledger_data.set_vocabulary, ledger_data.add_documents, ledger_data.add_entities,
    ledger_data.add_events, ledger_data.cited_texts, ledger_data.append_claims, ledger_data.retract,
    ledger_data.merge, ledger_data.unmerge, ledger_data.keep_apart, ledger_data.stored_observations
to ledger_service;

grant execute on function ledger_data.live_communities, ledger_data.live_summaries
to ledger_analyst, ledger_service, ledger_worker;

grant execute on function
    ledger_data.schedule_communities, ledger_data.stored_communities, ledger_data.store_communities,
    ledger_data.finish_communities, ledger_data.choose_summaries, ledger_data.summaries_due,
    ledger_data.summary_material, ledger_data.store_summary
to ledger_worker;

grant execute on function
    ledger_data.list_templates, ledger_data.run_template, ledger_data.caller_graph, ledger_data.cached_reply,
    ledger_data.record_model_call
to ledger_service, ledger_worker;

-- ledger_reviewer is a member of ledger_service.
grant execute on function
    ledger_data.review, ledger_data.reinstate, ledger_data.erase_document, ledger_data.erase_tenant,
    ledger_data.set_template
to ledger_reviewer;

grant execute on function
    ledger_data.take_jobs, ledger_data.finish_jobs, ledger_data.release_jobs, ledger_data.retry_jobs,
    ledger_data.queues, ledger_data.unsealed_tenants, ledger_data.validate, ledger_data.promote,
    ledger_data.project, ledger_data.refresh, ledger_data.schedule_due, ledger_data.schedule_graphs,
    ledger_data.overdue, ledger_data.rebuild, ledger_data.declare_audience, ledger_data.audience_graphs,
    ledger_data.tenants_without, ledger_data.add_embedder, ledger_data.vector_changes, ledger_data.store_vectors,
    ledger_data.ready_queues, ledger_data.renew_leases, ledger_data.await_writes, ledger_data.write_graphs,
    ledger_data.model_usage,
    ledger_data.lock_chunks, ledger_data.revisions_to_chunk, ledger_data.store_chunks,
    ledger_data.chunk_to_extract, ledger_data.store_extraction, ledger_data.claims_to_check, ledger_data.store_checks
to ledger_worker;

grant execute on function ledger_data.find_names, ledger_data.entity_details to ledger_service, ledger_worker;

grant execute on function
    ledger_data.names_to_index, ledger_data.store_names, ledger_data.names_to_embed, ledger_data.store_name_vectors,
    ledger_data.exact_matches, ledger_data.near_names, ledger_data.clusters, ledger_data.lock_merges,
    ledger_data.store_merges, ledger_data.store_proposals, ledger_data.tenants_with_model_work,
    ledger_data.schedule_judging, ledger_data.proposal_to_judge, ledger_data.entity_evidence, ledger_data.store_verdict,
    ledger_data.close_proposal, ledger_data.schedule_describing, ledger_data.entity_to_describe,
    ledger_data.store_description
to ledger_worker;

-- Flows.
grant execute on function
    ledger_data.list_flow_definitions, ledger_data.list_flows, ledger_data.send_messages, ledger_data.start_call,
    ledger_data.collect_call
to ledger_service, ledger_worker;

grant execute on function
    ledger_data.add_flow_definition, ledger_data.start_flow, ledger_data.stop_flow, ledger_data.discard_messages
to ledger_reviewer;

grant execute on function
    ledger_data.read_messages, ledger_data.pass_on, ledger_data.send_chunks, ledger_data.write_for_flow,
    ledger_data.cited_texts, ledger_data.read_call, ledger_data.answer_call, ledger_data.sweep_calls,
    ledger_data.first_unfinished, ledger_data.supersede_files, ledger_data.empty_message
to ledger_worker;

-- What an export carries besides its claims was decided elsewhere. Only a reviewer may take that over.
grant execute on function
    ledger_data.restore_checks, ledger_data.restore_events, ledger_data.restore_merges, ledger_data.restore_retractions,
    ledger_data.open_to_review
to ledger_reviewer;
